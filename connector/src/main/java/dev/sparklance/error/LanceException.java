package dev.sparklance.error;

import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A failure of Lance or of the storage beneath it. */
public class LanceException extends RuntimeException implements LanceThrowable {
  private static final long serialVersionUID = 1;

  /** The advice for a file whose lists lance-core has miscounted. */
  public static final String DAMAGED_LIST =
      "A list or map in one of its data files may have been damaged when it was written. Restore a"
          + " version from before that, or copy the table with a newer Lance client";

  private static final Pattern DENIAL =
      Pattern.compile(
          "40[13] (Unauthorized|Forbidden)|status: 40[13]|<Code>(Expired|Invalid)Token");

  /** What to do about the failures of storage, by what their messages say. */
  private static final Map<Pattern, String> REMEDIES =
      Map.of(
          Pattern.compile("No space left|quota exceeded"),
          "Free some space on that disk",
          DENIAL,
          "Check that the credentials are right and have not expired, and what they are allowed to"
              + " do",
          Pattern.compile("status( code)?: 5\\d\\d|error sending request"),
          "Check the store and its endpoint, and try again once it answers",
          Pattern.compile(
              "Error decoding batch|Incorrect array length|exceeds length of values|index out of"
                  + " bounds"),
          DAMAGED_LIST);

  public LanceException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  /**
   * Says what {@code failed}, and adds the cause with its remedy. The cause must hold no secret.
   */
  public static LanceException explain(String failed, Throwable cause) {
    return new LanceException(describe(failed, cause), cause);
  }

  /** Whether a store did not accept the credentials. */
  public static boolean isDenial(Throwable failure) {
    return DENIAL.matcher(String.valueOf(failure.getMessage())).find();
  }

  @Override
  public ErrorCondition condition() {
    return ErrorCondition.STORAGE_FAILURE;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }

  protected static String describe(String failed, Throwable cause) {
    return failed + ": " + withRemedy(reason(cause));
  }

  /** lance-core's message, without the Rust source positions that it ends with. */
  private static String reason(Throwable cause) {
    return cause.getMessage() == null
        ? cause.toString()
        : cause.getMessage().replaceAll(", (location: )?\\S+\\.rs:\\d+:\\d+", "");
  }

  private static String withRemedy(String reason) {
    return REMEDIES.entrySet().stream()
        .filter(
            remedy -> remedy.getKey().matcher(reason).find() && !reason.contains(remedy.getValue()))
        .map(remedy -> ". " + remedy.getValue())
        .collect(Collectors.joining("", reason, ""));
  }
}
