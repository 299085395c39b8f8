/** What the shipped models are pinned on: the model, the style to write, and texts written for these tests. */
export const CASES = [
  {
    name: 'sentiment',
    to: 'positive',
    texts: [
      "The pizza at Zoë's was awful!",
      'Our waiter was rude, and the dumplings arrived cold.',
      "I won't be booking this guesthouse again.",
      'WORST HAIRCUT OF THE YEAR',
      'Paid $18.50 for a bland, soggy wrap 😡',
      'The lobby is dirty.\n\nThe pool is lovely. See https://example.com/pool?day=2 or write to ana@example.org.',
      "the gnocchi here do n't taste good .",
    ],
  },
  {
    name: 'sentiment',
    to: 'negative',
    texts: [
      'Priya at the front desk was so helpful.',
      'An excellent bakery, and the rye is always fresh!',
      'I’d highly recommend the 7:45 ferry.',
      'We love their lemon tart. 很好吃',
    ],
  },
  {
    name: 'detox',
    to: 'neutral',
    texts: [
      'Why the hell did you merge #482 without tests, @sam?',
      'The damn printer ate my report again.',
      'That is a stupid way to fold a tent.',
      'Get this shit off my desk by 5 pm.',
      'Thanks for watering the ferns.',
    ],
  },
];
