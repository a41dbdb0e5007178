import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;

public final class Version implements Comparable<Version> {
    private static final Comparator<String> LABELS = Comparator.nullsLast(Comparator.naturalOrder());

    private final String text;
    /** Without zeros at the end. */
    private final long[] numbers;
    private final String label;

    public Version(String text) {
        String[] halves = text.split("-", 2);
        long[] all = Arrays.stream(halves[0].split("\\.")).mapToLong(Long::parseLong).toArray();
        int length = all.length;
        while (length > 0 && all[length - 1] == 0) length--;
        this.text = text;
        this.numbers = Arrays.copyOf(all, length);
        this.label = halves.length > 1 ? halves[1] : null;
    }

    @Override
    public int compareTo(Version other) {
        int order = Arrays.compare(numbers, other.numbers);
        return order != 0 ? order : LABELS.compare(label, other.label);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Version && compareTo((Version) other) == 0;
    }

    @Override
    public int hashCode() {
        return Objects.hash(Arrays.hashCode(numbers), label);
    }

    @Override
    public String toString() {
        return text;
    }
}
