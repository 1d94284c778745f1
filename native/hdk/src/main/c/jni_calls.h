/* What every native method uses to call libdcmi.so and to build its Java result. */
#ifndef ASCEND_DRA_JNI_CALLS_H
#define ASCEND_DRA_JNI_CALLS_H

#include <dlfcn.h>
#include <jni.h>
#include <stdbool.h>
#include <string.h>

#include "dcmi_v2.h"

#define METHOD(type, name, ...)                               \
    JNIEXPORT type JNICALL Java_io_ascenddra_hdk_Dcmi_##name( \
        JNIEnv *env, __attribute__((unused)) jclass owner, __VA_ARGS__)

/* Calls a function by its declared type. Returns "not supported" if the driver lacks it. */
#define TRY(function, ...)                                                             \
    __extension__({                                                                    \
        __typeof__(&function) found = (__typeof__(&function))find(library, #function); \
        found ? found(__VA_ARGS__) : DCMI_ERR_CODE_NOT_SUPPORT;                        \
    })

/* False if the call failed, and then a Java exception is pending. */
#define CALL(function, ...) succeeded(env, #function, TRY(function, __VA_ARGS__))

/* With this as `device`, `card` is a logic id and the call goes to the dcmiv2_ function. */
enum { V2_DEVICE = -1 };
#define ON_CHIP(older, newer, ...) \
    (device == V2_DEVICE ? CALL(newer, card, __VA_ARGS__) : CALL(older, card, device, __VA_ARGS__))

static const char EXCEPTION[] = "io/ascenddra/hdk/HdkException";

static inline void *find(jlong library, const char *name) {
    return dlsym((void *)(intptr_t)library, name);
}

static inline bool succeeded(JNIEnv *env, const char *function, int code) {
    if (code == DCMI_OK) {
        return true;
    }
    jclass type = (*env)->FindClass(env, EXCEPTION);
    jmethodID make =
        type ? (*env)->GetMethodID(env, type, "<init>", "(Ljava/lang/String;I)V") : NULL;
    jstring name = make ? (*env)->NewStringUTF(env, function) : NULL;
    jobject exception = name ? (*env)->NewObject(env, type, make, name, code) : NULL;
    if (exception) {
        (*env)->Throw(env, exception);
    }
    return false;
}

static inline jbyteArray bytes(JNIEnv *env, const void *values, size_t count) {
    jbyteArray array = (*env)->NewByteArray(env, (jsize)count);
    if (array) {
        (*env)->SetByteArrayRegion(env, array, 0, (jsize)count, values);
    }
    return array;
}

/* DCMI's strings are not always NUL-terminated. */
static inline jbyteArray text(JNIEnv *env, const void *field, size_t size) {
    return bytes(env, field, strnlen(field, size));
}

static inline jintArray integers(JNIEnv *env, const void *values, uint32_t count,
                                 uint32_t capacity) {
    jsize length = (jsize)(count < capacity ? count : capacity);
    jintArray array = (*env)->NewIntArray(env, length);
    if (array) {
        (*env)->SetIntArrayRegion(env, array, 0, length, values);
    }
    return array;
}

static inline jlongArray longs(JNIEnv *env, const uint64_t *values, size_t count) {
    jlongArray array = (*env)->NewLongArray(env, (jsize)count);
    if (array) {
        (*env)->SetLongArrayRegion(env, array, 0, (jsize)count, (const jlong *)values);
    }
    return array;
}

static inline jlongArray pair(JNIEnv *env, uint64_t first, uint64_t second) {
    return longs(env, (uint64_t[]){first, second}, 2);
}

static inline void store(JNIEnv *env, jintArray output, uint32_t value) {
    jint element = (jint)value;
    (*env)->SetIntArrayRegion(env, output, 0, 1, &element);
}

#endif
