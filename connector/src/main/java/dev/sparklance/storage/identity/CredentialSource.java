package dev.sparklance.storage.identity;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/**
 * Where each JVM gets credentials that expire. Equal sources share theirs. None may print a secret.
 */
public interface CredentialSource extends Serializable {
  /** What an error calls it. It completes "credentials from". */
  String name();

  /** All that tells it from other sources, secrets included. */
  Map<String, String> settings();

  /** Lance's options that, from a stronger place, take the place of this source. */
  List<String> replacements();

  /** A client, which is then called for each renewal. */
  Callable<Credentials> connect() throws Exception;
}
