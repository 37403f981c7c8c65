package dev.sparklance.engine.index;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * The words in a part of a full-text index, and their numbers. Lance stores them as a finite state
 * transducer of Rust's {@code fst} crate: a graph whose edges are bytes, in which a word is a path
 * and its number is the sum of the outputs along that path.
 */
final class WordDictionary {
  /** The bytes that a node with one edge can name in its first byte, counted from 1. */
  private static final byte[] COMMON_BYTES =
      "te/oasripcnw.hlm-du012g=:bf3y5&_4v9678k%?xCDASFIBEjPTzRNM+LOqHG".getBytes(US_ASCII);

  /** Nodes with more edges have a table of 256 bytes for finding one. */
  private static final int FEW_EDGES = 32;

  /** The address of the node that ends a word and has no edges. */
  private static final int LEAF = 0;

  private record Edge(byte input, long output, int target) {}

  private record Node(List<Edge> edges, boolean endsWord, long output) {}

  private record Path(byte[] bytes, int end) {}

  /**
   * A path that is compared with a word.
   *
   * @param letter the bits so far of a letter in UTF-8, which lacks {@code missing} more bytes
   * @param edits the distance from the path's whole letters to each prefix of the word
   */
  private record Walk(int end, long sum, int letter, int missing, int[] edits) {
    Walk along(Edge edge, int[] word) {
      int next = edge.input() & 0xff;
      int leadingOnes = Integer.numberOfLeadingZeros(~next << 24);
      int bits = missing > 0 ? letter << 6 | (next & 0x3f) : next & (0x7f >> leadingOnes);
      int left = missing > 0 ? missing - 1 : Math.max(0, leadingOnes - 1);
      return new Walk(
          edge.target(), sum + edge.output(), bits, left, left > 0 ? edits : after(bits, word));
    }

    private int[] after(int added, int[] word) {
      int[] next = new int[edits.length];
      next[0] = edits[0] + 1;
      for (int i = 1; i < next.length; i++) {
        next[i] =
            Math.min(
                Math.min(next[i - 1], edits[i]) + 1, edits[i - 1] + (word[i - 1] == added ? 0 : 1));
      }
      return next;
    }
  }

  private final byte[] data;
  private final long version;
  private final int root;

  WordDictionary(byte[] data) {
    this.data = data;
    version = number(0, Long.BYTES);
    int checksumBytes = version >= 3 ? Integer.BYTES : 0;
    root = (int) number(data.length - checksumBytes - Long.BYTES, Long.BYTES);
  }

  OptionalInt numberOf(String word) {
    Node node = node(root);
    long sum = 0;
    for (byte next : word.getBytes(UTF_8)) {
      Optional<Edge> edge = node.edges().stream().filter(each -> each.input() == next).findFirst();
      if (edge.isEmpty()) {
        return OptionalInt.empty();
      }
      sum += edge.get().output();
      node = node(edge.get().target());
    }
    return node.endsWord() ? OptionalInt.of((int) (sum + node.output())) : OptionalInt.empty();
  }

  /**
   * The numbers of the words that are at most so many inserted, dropped or changed letters away.
   */
  List<Integer> numbersNear(String word, int edits) {
    if (edits == 0) {
      return numberOf(word).stream().boxed().toList();
    }
    int[] letters = word.codePoints().toArray();
    List<Integer> numbers = new ArrayList<>();
    Deque<Walk> walks =
        new ArrayDeque<>(
            List.of(new Walk(root, 0, 0, 0, IntStream.rangeClosed(0, letters.length).toArray())));
    while (!walks.isEmpty()) {
      Walk walk = walks.pop();
      Node node = node(walk.end());
      if (node.endsWord() && walk.edits()[letters.length] <= edits) {
        numbers.add((int) (walk.sum() + node.output()));
      }
      node.edges().stream()
          .map(edge -> walk.along(edge, letters))
          .filter(next -> Arrays.stream(next.edits()).anyMatch(count -> count <= edits))
          .forEach(walks::push);
    }
    return numbers;
  }

  List<String> words() {
    List<String> words = new ArrayList<>();
    Deque<Path> paths = new ArrayDeque<>(List.of(new Path(new byte[0], root)));
    while (!paths.isEmpty()) {
      Path path = paths.pop();
      Node node = node(path.end());
      if (node.endsWord()) {
        words.add(new String(path.bytes(), UTF_8));
      }
      for (Edge edge : node.edges()) {
        byte[] longer = Arrays.copyOf(path.bytes(), path.bytes().length + 1);
        longer[path.bytes().length] = edge.input();
        paths.push(new Path(longer, edge.target()));
      }
    }
    return words;
  }

  /** A node is read backwards from its address. */
  private Node node(int address) {
    if (address == LEAF) {
      return new Node(List.of(), true, 0);
    }
    boolean oneEdge = (data[address] & 0x80) != 0;
    return oneEdge ? new Node(List.of(onlyEdge(address)), false, 0) : fork(address);
  }

  private Edge onlyEdge(int address) {
    int common = data[address] & 0x3f;
    int at = common == 0 ? address - 1 : address;
    byte input = common == 0 ? data[at] : COMMON_BYTES[common - 1];
    boolean leadsToNeighbour = (data[address] & 0x40) != 0;
    if (leadsToNeighbour) {
      return new Edge(input, 0, at - 1);
    }
    int distanceBytes = (data[--at] >> 4) & 0xf;
    int outputBytes = data[at] & 0xf;
    int start = at - distanceBytes - outputBytes;
    return new Edge(
        input, number(start, outputBytes), target(start, at - distanceBytes, distanceBytes));
  }

  private Node fork(int address) {
    boolean endsWord = (data[address] & 0x40) != 0;
    int at = address;
    int count = data[at] & 0x3f;
    if (count == 0) {
      count = data[--at] == 1 ? 256 : data[at] & 0xff;
    }
    int distanceBytes = (data[--at] >> 4) & 0xf;
    int outputBytes = data[at] & 0xf;
    int inputs = at - count - (version >= 2 && count > FEW_EDGES ? 256 : 0);
    int distances = inputs - count * distanceBytes;
    int outputs = distances - count * outputBytes;
    int start = endsWord ? outputs - outputBytes : outputs;
    List<Edge> edges = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      edges.add(
          new Edge(
              data[inputs + i],
              number(outputs + i * outputBytes, outputBytes),
              target(start, distances + i * distanceBytes, distanceBytes)));
    }
    return new Node(edges, endsWord, endsWord ? number(start, outputBytes) : 0);
  }

  private int target(int nodeStart, int at, int length) {
    int distance = (int) number(at, length);
    return distance == 0 ? LEAF : nodeStart - distance;
  }

  private long number(int at, int length) {
    long value = 0;
    for (int i = length - 1; i >= 0; i--) {
      value = (value << Byte.SIZE) | (data[at + i] & 0xff);
    }
    return value;
  }
}
