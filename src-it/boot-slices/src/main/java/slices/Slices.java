package slices;

import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication
public class Slices {}
