package dev.smartid.spring.apps.shop;

import dev.smartid.spring.testing.SignIn;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Import;

/** An ordinary web application. */
@SpringBootApplication
@Import(SignIn.class)
public class Shop {}
