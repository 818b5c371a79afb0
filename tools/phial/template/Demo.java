// Each finding must match the pattern of a comment on its line, and each such pattern a finding.
class Demo {
    static int wrongWayRound(int[] items) {
        if (items == null)
            return items.length; // want "items is always null"
        return 0;
    }

    static int guarded(int[] items) {
        return items != null ? items.length : 0;
    }
}
