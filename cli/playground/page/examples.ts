/** Texts to try, by the style that they are to be rewritten in. */
export const EXAMPLES = new Map<string, string[]>([
  [
    'positive',
    [
      "The pizza at Zoë's was awful and the staff were rude. My $12.50 salad was bland. Worst place in town!",
      'Terrible service, and the room was dirty.',
      "I wouldn't recommend Dr. Okafor to anyone.",
    ],
  ],
  [
    'negative',
    [
      'The ramen was delicious and our server, Priya, was so friendly. I love this place!',
      'Great prices and excellent service.',
    ],
  ],
  [
    'neutral',
    [
      'Why the hell did you merge #482 without tests? Fix this shit before Friday, @sam.',
      "That's a stupid idea and you know it.",
      'The damn printer is broken again.',
    ],
  ],
  ['formal', ["i dunno, u should probably just ask him what's up", 'that movie was sooo good lol']],
  ['informal', ['I do not believe that you should be concerned about it.']],
]);
