public class VersionTest {
    public static void main(String[] args) {
        if (new Version("1.9.0").compareTo(new Version("1.10.0")) >= 0) throw new AssertionError("1.9.0 comes first");
        if (!new Version("1.2").equals(new Version("1.2.0"))) throw new AssertionError("1.2 equals 1.2.0");
    }
}
