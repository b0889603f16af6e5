import { createInterface } from "node:readline";

/** Answers the calls of ChildProcess.java with the driver's methods, until the input ends. */
export async function serve(driver) {
  for await (const line of createInterface({ input: process.stdin })) {
    const { method, arguments: values } = JSON.parse(line);
    const result = await driver[method](...values);
    console.log(`reply ${JSON.stringify(result ?? null)}`);
  }
  process.exit(0);
}
