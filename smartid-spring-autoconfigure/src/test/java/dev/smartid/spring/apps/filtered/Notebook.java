package dev.smartid.spring.apps.filtered;

import org.springframework.boot.autoconfigure.SpringBootApplication;

/** An application whose entities each have an owner. */
@SpringBootApplication
public class Notebook {}
