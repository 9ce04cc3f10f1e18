// node test.mjs SCENARIO PROJECT, where PROJECT is a copy of the example, or one with a package. tests/editors runs this.
import * as changing from "./scenarios/changing.mjs";
import * as packages from "./scenarios/packages.mjs";
import * as reading from "./scenarios/reading.mjs";
import * as starting from "./scenarios/starting.mjs";

const [scenario, project] = process.argv.slice(2);
await { ...reading, ...changing, ...packages, ...starting }[scenario](project);
console.log("passed");
