#include "published_charge.h"

#include "lending.h"

#define STEP (UINT64_C(32) << 20)

static uint64_t charge_of(const struct chip *chip) {
    uint64_t bytes = 0;
    for (const struct share *share = chip->shares; share; share = share->next)
        bytes = saturating_add(bytes, share->account.own_bytes);
    return chip->borrowed ? 0 : bytes;
}

static void publish(struct chip *chip) {
    struct published_charge *charge = &chip->charge;
    charge->bytes = saturating_add(charge_of(chip), STEP - 1) / STEP * STEP;
    charge->granted = min_u64(charge->granted, charge->bytes);
    if (!descriptor_is_ours(&chip->slots.own))
        slots_reopen(&chip->slots);
    lending_publish_charge(chip->slots.own.fd, (unsigned)chip->shares->account.entry,
                           charge->bytes);
}

void published_charge_begin(struct chip *chip) {
    if (chip->uses == 0)
        chip->charge = (struct published_charge){0};
    chip->charge.examined = false;
    publish(chip);
}

void published_charge_update(struct chip *chip) {
    uint64_t bytes = charge_of(chip);
    if (bytes > chip->charge.bytes || chip->charge.bytes - bytes >= 2 * STEP)
        publish(chip);
}

bool published_charge_is_granted(const struct chip *chip) {
    return chip->charge.examined && charge_of(chip) <= chip->charge.granted;
}

void published_charge_grant(struct chip *chip) {
    chip->charge.examined = true;
    chip->charge.granted = chip->charge.bytes;
}
