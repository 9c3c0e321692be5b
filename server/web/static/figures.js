// Numbers as people read them: rounded once, half up, as in shared_scoring/text/formatting.py.

const LEAST_COST = 0.0001;

// Given as text, a number is rounded as the decimal that it reads as, and not as the float that holds it.
export function fixed(value, digits = 1) {
  const options = { minimumFractionDigits: digits, maximumFractionDigits: digits, signDisplay: "negative" };
  return new Intl.NumberFormat("en-US", options).format(value.toPrecision(15));
}

export const percent = (share) => `${fixed(100 * share)}%`;

export function cost(usd) {
  if (usd > 0 && usd < LEAST_COST) return `<$${LEAST_COST}`;
  return `$${fixed(usd, usd > 0 && Number(fixed(usd, 4)) < 0.1 ? 4 : 2)}`;
}
