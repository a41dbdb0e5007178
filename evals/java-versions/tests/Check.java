public class Check {
    /** In rising order. The versions of one group are equal. */
    static final String[][] GROUPS = {
        {"0", "0.0"}, {"0.0.1"}, {"1.2-a.1", "1.2.0-a.1"}, {"1.2-rc-1"}, {"1.2-rc-2"}, {"1.2-rc10"}, {"1.2-rc2"},
        {"1.2", "1.2.0", "1.02"}, {"1.2.0.1"}, {"1.9"}, {"1.10"}, {"1.20300101120000"}, {"2-beta"}, {"2"}, {"10"},
    };

    public static void main(String[] args) {
        for (int i = 0; i < GROUPS.length; i++)
            for (int j = 0; j < GROUPS.length; j++)
                for (String one : GROUPS[i])
                    for (String other : GROUPS[j]) check(one, other, Integer.signum(i - j));
    }

    static void check(String one, String other, int order) {
        Version a = new Version(one), b = new Version(other);
        assert Integer.signum(a.compareTo(b)) == order : "compareTo: " + one + ", " + other;
        assert a.equals((Object) b) == (order == 0) : "equals: " + one + ", " + other;
        assert order != 0 || a.hashCode() == b.hashCode() : "hashCode: " + one + ", " + other;
        assert a.toString().equals(one) : "toString: " + one;
    }
}
