package dev.sparklance.engine.index;

import java.io.Serializable;

/** A row that a search found, with its distance or its score. */
public record SearchHit(long rowId, float value) implements Serializable {}
