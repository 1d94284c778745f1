package io.ascenddra.hdk;

/** How {@link Dcmi} addresses a chip. For the {@code dcmiv2_} calls, {@code card} is the logic id. */
record Address(int card, int device, int logicId) {
    static Address v2(int logicId) {
        return new Address(logicId, Dcmi.V2_DEVICE, logicId);
    }

    boolean isV2() {
        return device == Dcmi.V2_DEVICE;
    }
}
