package dev.sparklance.engine.file;

import java.io.IOException;
import org.lance.BlobFile;

/** A blob that Lance reads for us. */
public record StoredBlob(BlobFile file) implements Blob {
  @Override
  public long size() {
    return file.size();
  }

  @Override
  public byte[] read(long position, int length) throws IOException {
    return length == 0 ? new byte[0] : file.readRange(position, length);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
