legacy:
  # Resource names that count chips or vNPUs. One that counts chips also has NAME-memory (MiB) and NAME-core (percent).
  #
  #   models     the models that it stands for; none means any
  #   template   makes it the name of one size of vNPU
  #   rounding   the templates to which NAME-memory is rounded up, each with the most MiB that it stands for
  names:
    huawei.com/npu: {}
    huawei.com/Ascend310: {models: ["310"]}
    huawei.com/Ascend910: {models: [910A, 910B1, 910B2, 910B3, 910B4, 910B4-1, A3]}
    huawei.com/ascend-1980: {models: [910A, 910B1, 910B2, 910B3, 910B4, 910B4-1, A3]}
    huawei.com/Ascend310P-IPro: {models: [310P3]}
    huawei.com/Ascend310P-V: {models: [310P3]}
    huawei.com/Ascend310P-VPro: {models: [310P3]}

    huawei.com/Ascend310P: {models: [310P3], rounding: {vir01: 3072, vir02: 6144, vir04: 12288}}
    huawei.com/Ascend910A: {models: [910A], rounding: {vir02: 2184, vir04: 4369, vir08: 8738, vir16: 17476}}
    huawei.com/Ascend910B2: {models: [910B2], rounding: {vir03_1c_8g: 8192, vir06_1c_16g: 16384, vir12_3c_32g: 32768}}
    huawei.com/Ascend910B3: {models: [910B3], rounding: {vir05_1c_16g: 16384, vir10_3c_32g: 32768}}
    huawei.com/Ascend910B4: {models: [910B4], rounding: {vir05_1c_8g: 8192, vir10_3c_16g: 16384}}
    huawei.com/Ascend910B4-1: {models: [910B4-1], rounding: {vir05_1c_16g: 16384, vir10_3c_32g: 32768}}
    huawei.com/Ascend910B:
      models: [910B1, 910B2, 910B3, 910B4, 910B4-1]
      rounding: {vir05_1c_8g: 8192, vir05_1c_16g: 16384, vir06_1c_16g: 16384, vir10_3c_16g: 16384,
                 vir10_3c_32g: 32768, vir12_3c_32g: 32768}
    huawei.com/Ascend910C:
      models: [A3]
      rounding: {vir05_1c_16g: 16384, vir06_1c_16g: 16384, vir10_3c_32g: 32768, vir12_3c_32g: 32768}

    huawei.com/Ascend310P-1c: {models: [310P3], template: vir01}
    huawei.com/Ascend310P-2c: {models: [310P3], template: vir02}
    huawei.com/Ascend310P-2c.1cpu: {models: [310P3], template: vir02_1c}
    huawei.com/Ascend310P-4c: {models: [310P3], template: vir04}
    huawei.com/Ascend310P-4c.3cpu: {models: [310P3], template: vir04_3c}
    huawei.com/Ascend310P-4c.3cpu.ndvpp: {models: [310P3], template: vir04_3c_ndvpp}
    huawei.com/Ascend310P-4c.4cpu.dvpp: {models: [310P3], template: vir04_4c_dvpp}
    huawei.com/Ascend910-2c: {models: [910A], template: vir02}
    huawei.com/Ascend910-4c: {models: [910A], template: vir04}
    huawei.com/Ascend910-8c: {models: [910A], template: vir08}
    huawei.com/Ascend910-16c: {models: [910A], template: vir16}
    huawei.com/Ascend910-5c.1cpu.8g: {template: vir05_1c_8g}
    huawei.com/Ascend910-5c.1cpu.16g: {template: vir05_1c_16g}
    huawei.com/Ascend910-6c.1cpu.16g: {template: vir06_1c_16g}
    huawei.com/Ascend910-10c.3cpu.16g: {template: vir10_3c_16g}
    huawei.com/Ascend910-10c.3cpu.16g.ndvpp: {template: vir10_3c_16g_nm}
    huawei.com/Ascend910-10c.4cpu.16g.dvpp: {template: vir10_4c_16g_m}
    huawei.com/Ascend910-10c.3cpu.32g: {template: vir10_3c_32g}
    huawei.com/Ascend910-12c.3cpu.32g: {template: vir12_3c_32g}
