package dev.smartid.spring.shop;

import dev.smartid.spring.SignIn;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Import;

/** An ordinary web application. */
@SpringBootApplication
@Import(SignIn.class)
public class Shop {}
