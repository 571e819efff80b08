import type { Reporter, TestCase, TestError, TestResult } from "@playwright/test/reporter";

/** Prints only the tables, and any failure. */
export default class Tables implements Reporter {
  onStdOut(chunk: string | Buffer): void {
    process.stdout.write(chunk);
  }

  onTestEnd(test: TestCase, result: TestResult): void {
    if (result.status !== "passed") console.error(`failed: ${test.title}`);
    result.errors.forEach(this.onError);
  }

  onError(error: TestError): void {
    console.error(error.stack ?? error.message);
  }
}
