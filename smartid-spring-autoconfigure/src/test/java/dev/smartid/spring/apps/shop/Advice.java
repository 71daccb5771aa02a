package dev.smartid.spring.apps.shop;

import dev.smartid.ReferencedException;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

@RestControllerAdvice
class Advice {
  @ExceptionHandler(Exception.class)
  ResponseEntity<String> anything(Exception e) {
    return ResponseEntity.internalServerError().body(e.toString());
  }

  @ExceptionHandler(ReferencedException.class)
  ResponseEntity<String> referenced() {
    return ResponseEntity.status(423).body("Locked");
  }
}
