package dev.sparklance.engine.file;

/** What data files are written for. */
public enum FilePurpose {
  NEW_ROWS,

  /** Rows that leave their old files. The new ones are read back. */
  MOVED_ROWS,

  /** Columns of an existing fragment, which must be in one file. It is read back. */
  COLUMNS
}
