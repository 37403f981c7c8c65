package dev.sparklance.table;

import java.util.List;
import java.util.stream.Collectors;

/** How columns are named to lance-core. */
public final class ColumnNames {
  public static final String ROW_ID = "_rowid";
  public static final String ROW_ADDRESS = "_rowaddr";

  private ColumnNames() {}

  /** Whether a name survives the way to lance-core in a projection or a filter. */
  public static boolean isAddressable(String name) {
    return !name.equals("*")
        && name.chars().noneMatch(c -> Character.isSurrogate((char) c) || c == '`' || c == 0);
  }

  /** A path as Lance's filters and nested projections spell it. */
  public static String quote(List<String> path) {
    return path.stream().map(name -> "`" + name + "`").collect(Collectors.joining("."));
  }
}
