package dev.sparklance.index;

import dev.sparklance.read.TableSource;

/** The part of a Lance table that CREATE INDEX and DROP INDEX talk to. */
public interface IndexedTable extends TableSource {}
