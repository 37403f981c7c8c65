package dev.sparklance.option;

import java.util.List;

/** The read options that make a read a search. */
public final class SearchSettings {
  static final List<Setting<?>> ALL = List.of();

  private SearchSettings() {}
}
