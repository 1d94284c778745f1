/** Translates pods written for openFuyao, HAMi or Huawei's device plugin into pods with claims. It does no I/O. */
package io.ascenddra.translation;
