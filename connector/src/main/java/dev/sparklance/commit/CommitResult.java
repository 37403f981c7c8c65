package dev.sparklance.commit;

/** A version that was made, and the number of tries that it took. */
public record CommitResult(long version, int attempts, CommitNote note) {}
