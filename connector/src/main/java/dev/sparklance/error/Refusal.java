package dev.sparklance.error;

import java.util.function.UnaryOperator;

/**
 * Input that the connector does not take. Nothing has changed, and the message names the remedy.
 * Each factory stands for one {@link ErrorCondition}.
 */
public final class Refusal extends IllegalArgumentException implements LanceThrowable {
  private static final long serialVersionUID = 1;

  /** A table, as errors name it. */
  public interface Subject {
    String name();
  }

  /** The widest thing that the message names so far. */
  private enum Named {
    NOTHING,
    COLUMN,
    TABLE
  }

  private final ErrorCondition condition;
  private final Named named;

  private Refusal(ErrorCondition condition, String message, Named named) {
    super(message);
    this.condition = condition;
    this.named = named;
  }

  public static Refusal invalidOption(String why) {
    return new Refusal(ErrorCondition.INVALID_OPTION, why, Named.NOTHING);
  }

  public static Refusal invalidOption(Subject table, String why) {
    return invalidOption(why).of(table);
  }

  public static Refusal invalidArgument(String why) {
    return new Refusal(ErrorCondition.INVALID_ARGUMENT, why, Named.NOTHING);
  }

  public static Refusal invalidArgument(Subject table, String why) {
    return invalidArgument(why).of(table);
  }

  public static Refusal invalidValue(String why) {
    return new Refusal(ErrorCondition.INVALID_VALUE, why, Named.NOTHING);
  }

  public static Refusal invalidValue(Subject table, String why) {
    return invalidValue(why).of(table);
  }

  public static Refusal invalidType(String why) {
    return new Refusal(ErrorCondition.INVALID_TYPE, why, Named.NOTHING);
  }

  public static Refusal invalidType(Subject table, String why) {
    return invalidType(why).of(table);
  }

  public static Refusal invalidLocation(String why) {
    return new Refusal(ErrorCondition.INVALID_LOCATION, why, Named.NOTHING);
  }

  public static Refusal invalidLocation(Subject table, String why) {
    return invalidLocation(why).of(table);
  }

  public static Refusal invalidCheckpoint(Subject table, String why) {
    return new Refusal(ErrorCondition.INVALID_CHECKPOINT, why, Named.NOTHING).of(table);
  }

  public static Refusal schemaMismatch(String why) {
    return new Refusal(ErrorCondition.SCHEMA_MISMATCH, why, Named.NOTHING);
  }

  public static Refusal schemaMismatch(Subject table, String why) {
    return schemaMismatch(why).of(table);
  }

  public static Refusal tableNotFound(String why) {
    return new Refusal(ErrorCondition.TABLE_NOT_FOUND, why, Named.NOTHING);
  }

  public static Refusal tableNotFound(Subject table, String why) {
    return tableNotFound(why).of(table);
  }

  public static Refusal columnNotFound(String why) {
    return new Refusal(ErrorCondition.COLUMN_NOT_FOUND, why, Named.NOTHING);
  }

  public static Refusal columnNotFound(Subject table, String why) {
    return columnNotFound(why).of(table);
  }

  public static Refusal versionNotFound(Subject table, String why) {
    return new Refusal(ErrorCondition.VERSION_NOT_FOUND, why, Named.NOTHING).of(table);
  }

  public static Refusal alreadyExists(Subject table, String why) {
    return new Refusal(ErrorCondition.ALREADY_EXISTS, why, Named.NOTHING).of(table);
  }

  public static Refusal readOnly(String why) {
    return new Refusal(ErrorCondition.READ_ONLY, why, Named.NOTHING);
  }

  public static Refusal readOnly(Subject table, String why) {
    return readOnly(why).of(table);
  }

  public static Refusal inUse(Subject table, String why) {
    return new Refusal(ErrorCondition.IN_USE, why, Named.NOTHING).of(table);
  }

  public static Refusal newerFeature(String why) {
    return new Refusal(ErrorCondition.NEWER_FEATURE, why, Named.NOTHING);
  }

  public static Refusal newerFeature(Subject table, String why) {
    return newerFeature(why).of(table);
  }

  public static Refusal unsupported(String why) {
    return new Refusal(ErrorCondition.UNSUPPORTED, why, Named.NOTHING);
  }

  public static Refusal unsupported(Subject table, String why) {
    return unsupported(why).of(table);
  }

  /** This refusal with the table's name in front, unless it names a table already. */
  public Refusal of(Subject table) {
    return named == Named.TABLE
        ? this
        : new Refusal(
            condition, "Lance table %s: %s".formatted(table.name(), getMessage()), Named.TABLE);
  }

  /** This refusal in words that name its column, unless it names one, such as a nested field. */
  public Refusal ofColumn(UnaryOperator<String> reworded) {
    return named == Named.NOTHING
        ? new Refusal(condition, reworded.apply(getMessage()), Named.COLUMN)
        : this;
  }

  /** This refusal again, with the stack of the calling thread. */
  public Refusal rethrown() {
    return new Refusal(condition, getMessage(), named).causedBy(this);
  }

  public Refusal causedBy(Throwable cause) {
    initCause(cause);
    return this;
  }

  @Override
  public ErrorCondition condition() {
    return condition;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
