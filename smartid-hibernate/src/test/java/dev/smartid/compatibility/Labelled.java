package dev.smartid.compatibility;

import jakarta.persistence.MappedSuperclass;

/** Gives every entity of the pinned databases a field that a test can edit. */
@MappedSuperclass
abstract class Labelled {
  String label = "first";

  void relabel(String text) {
    label = text;
  }

  String label() {
    return label;
  }
}
