package clinic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import clinic.model.Owner;
import dev.smartid.MissingSchemaException;
import dev.smartid.hibernate.SmartMaintenance;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.domain.Pageable;

@ExtendWith(OutputCaptureExtension.class)
class AfterTest {
  @Test
  void whatStartUpPrintsIsTheMigration(CapturedOutput output) throws IOException {
    assertThatThrownBy(() -> SpringApplication.run(Clinic.class))
        .hasCauseInstanceOf(MissingSchemaException.class);
    String report =
        output.getOut().substring(output.getOut().indexOf("APPLICATION FAILED TO START"));
    List<String> statements = report.lines().filter(line -> line.endsWith(";")).toList();
    assertThat(statements)
        .contains(
            "alter table owner add column if not exists smartid_trashed bigint invisible default 0 not null;");
    Files.write(Path.of("../migrations/V2__smartid.sql"), statements);

    try (ConfigurableApplicationContext context = SpringApplication.run(Clinic.class)) {
      Owners owners = context.getBean(Owners.class);
      firstRestore(owners);

      assertThat(owners.findVersions(1L, Pageable.unpaged())).hasSize(3);
      assertThat(context.getBean(SmartMaintenance.class).missingDdl()).isEmpty();
      aTrashedOwnerFreesTheAddress(owners);
    }
  }

  private static void firstRestore(Owners owners) {
    owners.deleteById(1L);
    assertThat(owners.findById(1L)).isEmpty();

    Owner owner = owners.restore(1L);
    assertThat(owner.pets).hasSize(1);
  }

  private static void aTrashedOwnerFreesTheAddress(Owners owners) {
    owners.deleteById(1L);
    Owner again = new Owner();
    again.email = "ann@example.com";
    owners.save(again);

    assertThat(owners.count()).isEqualTo(2);
  }
}
