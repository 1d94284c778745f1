package io.ascenddra.allocation.why;

/** Why a pod waits. The remedy is empty where the cause has it, or nothing is wrong. */
public record Answer(boolean waiting, String cause, String remedy) {
    public static Answer waits(String cause, String remedy) {
        return new Answer(true, cause, remedy);
    }
}
