package dev.sparklance.engine.index;

import dev.ludovic.netlib.blas.BLAS;
import dev.ludovic.netlib.blas.JavaBLAS;
import dev.ludovic.netlib.blas.NativeBLAS;
import dev.sparklance.storage.ProcessEnvironment;
import java.util.Arrays;

/** Matrix products by the BLAS that Spark ships for MLlib. */
public final class Blas {
  private static final int TRIAL_SIZE = 256;
  private static final int TRIALS = 3;

  /** Linux's reference BLAS, which many machines have, is far below this, and below Java's. */
  private static final double LEAST_NATIVE_GIGAFLOPS = 10;

  private static final boolean AVAILABLE =
      Blas.class.getClassLoader().getResource("dev/ludovic/netlib/blas/BLAS.class") != null;

  /** Apart, so that this class links where the library is missing. */
  private static final class Holder {
    static final BLAS FASTEST = load();

    private static BLAS load() {
      // Each task has a core, and threads of OpenBLAS's own would only fight for it.
      ProcessEnvironment.setDefault("OPENBLAS_NUM_THREADS", "1");
      BLAS preferred = BLAS.getInstance();
      float[] matrix = new float[TRIAL_SIZE * TRIAL_SIZE];
      Arrays.fill(matrix, 1);
      float[] product = new float[matrix.length];
      for (int trial = 0; preferred instanceof NativeBLAS && trial < TRIALS; trial++) {
        long start = System.nanoTime();
        preferred.sgemm(
            "T",
            "N",
            TRIAL_SIZE,
            TRIAL_SIZE,
            TRIAL_SIZE,
            1,
            matrix,
            TRIAL_SIZE,
            matrix,
            TRIAL_SIZE,
            0,
            product,
            TRIAL_SIZE);
        if (2 * Math.pow(TRIAL_SIZE, 3) / (double) (System.nanoTime() - start)
            >= LEAST_NATIVE_GIGAFLOPS) {
          return preferred;
        }
      }
      return JavaBLAS.getInstance();
    }
  }

  private Blas() {}

  /** An application that embeds only {@code spark-sql} has none. */
  public static boolean isAvailable() {
    return AVAILABLE;
  }

  public static String name() {
    return Holder.FASTEST.getClass().getSimpleName();
  }

  /** Fills {@code products[query * rowCount + row]}. Each vector has {@code width} numbers. */
  public static void multiply(
      float[] rows, int rowCount, float[] queries, int queryCount, int width, float[] products) {
    Holder.FASTEST.sgemm(
        "T",
        "N",
        rowCount,
        queryCount,
        width,
        1,
        rows,
        width,
        queries,
        width,
        0,
        products,
        rowCount);
  }
}
