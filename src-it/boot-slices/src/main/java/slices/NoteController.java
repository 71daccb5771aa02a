package slices;

import dev.smartid.SmartId;
import dev.smartid.spring.Idempotent;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class NoteController {
  @PostMapping("/notes/{id}/mail")
  @Idempotent
  SmartId mail(@PathVariable SmartId id) {
    return id.child("mail");
  }
}
