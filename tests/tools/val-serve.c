// Serves spirv-val's verdicts, one module after another, without a process for each.
//
// A request is the target environment's name in 32 bytes, a word count and the words. The reply
// is the time taken in nanoseconds as 64 bits, a 32-bit length, and a message of that length,
// which is empty for a valid module. Numbers have the machine's byte order.

#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static uint64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000ull + time.tv_nsec;
}

static void judge(spv_target_env env, const uint32_t *words, uint32_t count) {
  spv_context context = spvContextCreate(env);
  spv_validator_options options = spvValidatorOptionsCreate();
  // Names for messages would cost it a second parse.
  spvValidatorOptionsSetFriendlyNames(options, false);
  spv_const_binary_t binary = {words, count};
  spv_diagnostic diagnostic = NULL;

  uint64_t start = now();
  spv_result_t result = spvValidateWithOptions(context, options, &binary, &diagnostic);
  uint64_t nanoseconds = now() - start;

  const char *message = result == SPV_SUCCESS ? "" : diagnostic ? diagnostic->error : "refused";
  uint32_t length = strlen(message);
  fwrite(&nanoseconds, sizeof nanoseconds, 1, stdout);
  fwrite(&length, sizeof length, 1, stdout);
  fwrite(message, 1, length, stdout);
  fflush(stdout);
  spvDiagnosticDestroy(diagnostic);
  spvValidatorOptionsDestroy(options);
  spvContextDestroy(context);
}

int main(void) {
  char name[33] = "";
  uint32_t count;
  while (fread(name, 32, 1, stdin) && fread(&count, sizeof count, 1, stdin)) {
    uint32_t *words = calloc(count, sizeof *words);
    spv_target_env env;
    if (fread(words, sizeof *words, count, stdin) != count || !spvParseTargetEnv(name, &env)) {
      return 1;
    }
    judge(env, words, count);
    free(words);
  }
  return 0;
}
