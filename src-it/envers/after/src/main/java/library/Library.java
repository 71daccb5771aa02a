package library;

import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication
public class Library {}
