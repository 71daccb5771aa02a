package bare;

import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication
public class Bare {}
