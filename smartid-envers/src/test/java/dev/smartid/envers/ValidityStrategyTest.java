package dev.smartid.envers;

import java.util.List;
import java.util.Map;

/** The validity strategy, with other names and the settings that change what Envers writes. */
class ValidityStrategyTest extends RandomHistory {
  /** Without revisions for collection changes, Envers records no one-to-many. */
  @Override
  List<String> unaudited() {
    return List.of("animals", "mood");
  }

  @Override
  protected Map<String, Object> settings() {
    String envers = "org.hibernate.envers.";
    return Map.of(
        envers + "audit_strategy",
        "org.hibernate.envers.strategy.internal.ValidityAuditStrategy",
        envers + "audit_strategy_validity_store_revend_timestamp",
        "true",
        envers + "allow_identifier_reuse",
        "true",
        envers + "store_data_at_delete",
        "true",
        envers + "revision_on_collection_change",
        "false",
        envers + "global_with_modified_flag",
        "true",
        envers + "audit_table_suffix",
        "_log",
        envers + "revision_field_name",
        "revision_id",
        envers + "revision_type_field_name",
        "revision_kind",
        "hibernate.physical_naming_strategy",
        "org.hibernate.boot.model.naming.CamelCaseToUnderscoresNamingStrategy");
  }
}
