/* cuload's C interface. cuload.hpp describes how libraries are named; nothing here throws. */
#ifndef CULOAD_CULOAD_H
#define CULOAD_CULOAD_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this header is C. */
#ifdef __cplusplus
extern "C" {
#endif

/* The outcome of a load or a check. Strings read from it live until cuload_result_free. */
typedef struct cuload_result cuload_result;

typedef enum cuload_status {
  CULOAD_OK = 0,         /* Loaded; or the check passed, perhaps with warnings. */
  CULOAD_ABSENT = 1,     /* There is no copy to load. */
  CULOAD_BROKEN = 2,     /* A copy cannot be used; or the check found an error. */
  CULOAD_INCOMPLETE = 3, /* The check found no error, but could not judge something needed. */
  CULOAD_INVALID = 4     /* An argument is wrong; or the result is NULL, as memory ran out. */
} cuload_status;

/* Flags of cuload_check. */
enum { CULOAD_CHECK_FILES_ONLY = 1, CULOAD_CHECK_INITIALIZE_DRIVER = 2 };

typedef enum cuload_log_level {
  CULOAD_LOG_DEBUG = 0,
  CULOAD_LOG_INFO = 1,
  CULOAD_LOG_WARNING = 2,
  CULOAD_LOG_ERROR = 3
} cuload_log_level;

typedef void (*cuload_log_sink)(cuload_log_level level, const char* message, void* context);

/* `cuda` is a version such as "12", or NULL. */
cuload_result* cuload_try_load(const char* library, const char* cuda);

/* Also opens all that the library would open late, such as cuDNN's parts. */
cuload_result* cuload_preload(const char* library, const char* cuda);

/* `libraries` is a list such as "cudart,cudnn=9", or NULL. */
cuload_result* cuload_check(const char* libraries, const char* cuda, int gpus, unsigned flags);

/* Which of `cudas`, a list such as "13,12", can run here. It loads no library of any CUDA. The
   status is CULOAD_OK if one can, and the version is the first that can. The message has a line for
   each, and the JSON is a list of {"cuda", "usable", "finding"}. */
cuload_result* cuload_check_cudas(const char* libraries, const char* cudas, int gpus,
                                  unsigned flags);

/* Why a drop-in call last failed to reach this library or, for NULL, any. The status is CULOAD_OK
   where none has, or the library has loaded since. */
cuload_result* cuload_drop_in_failure(const char* library);

cuload_status cuload_result_status(const cuload_result* result);

/* These give "" where the result has no such thing, and never NULL. */
const char* cuload_result_code(const cuload_result* result);    /* Of the first finding. */
const char* cuload_result_message(const cuload_result* result); /* The explanation or report. */
const char* cuload_result_json(const cuload_result* result);    /* The finding or report. */
const char* cuload_result_path(const cuload_result* result);
const char* cuload_result_version(const cuload_result* result);
const char* cuload_result_found_via(const cuload_result* result);

void cuload_result_free(cuload_result* result);

int cuload_has_function(const char* library, const char* name);

/* These load the library, and give NULL where they fail. Never close the handle. */
void* cuload_address_of(const char* library, const char* name);
void* cuload_handle_of(const char* library);

/* `name` is a further file name of the library's, in which * is any text. */
cuload_status cuload_add_file_name(const char* library, const char* name);

/* A NULL or empty path takes the override back. */
cuload_status cuload_set_directory(const char* library, const char* path);

/* Adds a folder to the search, which goes on past it. A NULL library is all but the driver's. */
cuload_status cuload_add_directory(const char* library, const char* path);

/* `level` is a cuload_log_level, or -1 to hand the choice back to CULOAD_LOG. */
cuload_status cuload_set_log_level(int level);

/* A NULL sink restores standard error. */
cuload_status cuload_set_log_sink(cuload_log_sink sink, void* context);

const char* cuload_version(void);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
