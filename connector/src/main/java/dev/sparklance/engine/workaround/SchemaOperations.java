package dev.sparklance.engine.workaround;

import dev.sparklance.engine.Native;
import dev.sparklance.engine.commit.CompareAndSwapHook;
import dev.sparklance.schema.TableSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.c.ArrowSchema;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.util.DictionaryUtility;
import org.jspecify.annotations.Nullable;
import org.lance.FragmentMetadata;
import org.lance.operation.Merge;
import org.lance.operation.Operation;
import org.lance.operation.Overwrite;

/** The operations that carry a schema. lance-core's own cannot pass on a dictionary. */
public final class SchemaOperations {
  /**
   * An operation whose schema must reach the commit exactly as given. See {@link
   * CompareAndSwapHook}.
   */
  public interface ExactSchema {
    boolean isExported();
  }

  private static final class ExactMerge extends Merge implements ExactSchema {
    private final Exported exported;
    private volatile boolean isExported;

    ExactMerge(TableSchema schema, List<FragmentMetadata> fragments) {
      super(fragments, schema.arrow());
      exported = new Exported(schema);
    }

    @Override
    public long exportSchema(BufferAllocator allocator) {
      isExported = true;
      return exported.address();
    }

    @Override
    public boolean isExported() {
      return isExported;
    }

    @Override
    public void release() {
      exported.release();
    }
  }

  private SchemaOperations() {}

  /** Gives a table this schema, whose fields all have ids, and these fragments. */
  public static Operation merge(TableSchema schema, List<FragmentMetadata> fragments) {
    return new ExactMerge(schema, fragments);
  }

  public static Operation overwrite(
      TableSchema schema, List<FragmentMetadata> fragments, Map<String, String> properties) {
    return new Overwrite(fragments, schema.arrow(), new HashMap<>(properties)) {
      private final Exported exported = new Exported(schema);

      @Override
      public long exportSchema(BufferAllocator allocator) {
        return exported.address();
      }

      @Override
      public void release() {
        exported.release();
      }
    };
  }

  /** A schema in the form of Arrow's C interface, from when it is asked for until its release. */
  private static final class Exported {
    private final TableSchema schema;
    private @Nullable ArrowSchema memory;

    Exported(TableSchema schema) {
      this.schema = schema;
    }

    long address() {
      release();
      BufferAllocator allocator = Native.allocator();
      Map<Long, Dictionary> dictionaries = new HashMap<>();
      List<Field> fields =
          schema.fields().stream()
              .map(field -> DictionaryUtility.toMemoryFormat(field, allocator, dictionaries))
              .toList();
      try (var provider =
          new DictionaryProvider.MapDictionaryProvider(
              dictionaries.values().toArray(Dictionary[]::new))) {
        memory = ArrowSchema.allocateNew(allocator);
        Data.exportSchema(allocator, new Schema(fields, schema.metadata()), provider, memory);
        return memory.memoryAddress();
      }
    }

    void release() {
      if (memory != null) {
        memory.close();
        memory = null;
      }
    }
  }
}
