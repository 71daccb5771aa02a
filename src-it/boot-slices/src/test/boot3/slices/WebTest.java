package slices;

import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.content;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.jsonPath;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.web.servlet.WebMvcTest;
import org.springframework.test.web.servlet.MockMvc;

@WebMvcTest
class WebTest {
  @Test
  void theSliceHasIdsAndProblemsAndNeedsNoDatabase(@Autowired MockMvc mvc) throws Exception {
    mvc.perform(post("/notes/note@1/mail")).andExpect(content().string("\"mail@note@1\""));
    mvc.perform(post("/notes/note/mail")).andExpect(jsonPath("status").value(400));
  }
}
