package io.ascenddra.cli.why;

/** Why a pod waits. The remedy is empty where the cause has it, or nothing is wrong. */
public record Answer(boolean waiting, String cause, String remedy) {
    static Answer waits(String cause, String remedy) {
        return new Answer(true, cause, remedy);
    }
}
