// The workflow builds these values too, so this file imports nothing that its sandbox lacks.
import { registerType } from "declaim";

export class Money {
  constructor(private readonly cents: number) {}

  static of(dollars: number): Money {
    return new Money(Math.round(dollars * 100));
  }

  get dollars(): number {
    return this.cents / 100;
  }

  plus(other: Money): Money {
    return new Money(this.cents + other.cents);
  }
}

export const moneyType = registerType<Money, { dollars: number }>({
  name: "money",
  parse: ({ dollars }) => Money.of(dollars),
  serialize: ({ dollars }) => ({ dollars }),
});

export interface Invoice {
  vendor: string;
  total: Money;
  /** @format date */
  due: Date;
}

export type Outcome = { invoice: Invoice } | { error: string };
