export { costOf, dollarBudget, type Price, type Prices } from "../cost/cost.js";
