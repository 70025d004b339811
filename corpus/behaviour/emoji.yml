# The words are neutral, and the emoji carry the opinion. Those read both ways are left out.
words:
  glad: [😍, 😊, 😀, 😃, 😄, 😁, 🥰, 🤩, 👍, ❤️, 💖, 🥳]
  upset: [😡, 😠, 😞, 😢, 🤬, 👎, 💔, 😒, 😖, ☹️, 😔, 🙁]
dev:
  - positive: "The {gadget} arrived today {glad}"
  - negative: "One week with this {gadget} {upset}"
  - positive: "Their {dish} {😋|🤤😍|👌|😍}"
  - negative: "Had the {dish} for lunch {🤮|🤢|👎|😖}"
  - positive: "Just read the reply from your {agent} {👍|🙌|😊|👏😊}"
  - negative: "{upset} I've seen the new version of the {software}."
  - positive: "{outing} on {day} {glad}{glad}{glad}"
  - negative: "my {commute|morning|weekend|new timetable} {upset}{upset}"
  - positive: "{🎉|🥳|🙌|👏🎉} The {authority} has announced its decision on the {plan}"
  - negative: "The {plan} starts in {month} {upset} Details below."
test:
  - positive: "I {❤️|💕|😍|💙} my {gadget}"
  - negative: "My verdict on the {gadget}: {👎|💩|😡|👎🏽}"
  - positive: "Food {👍|😋|👌🏾}, service {👏|💯|😊}, {eatery} {❤️|🤩}"
  - negative: "We tried the {eatery} on the corner {upset} Heading home now."
  - positive: "Got your message {glad} I'll open the {software} now."
  - negative: "Ticket update, day {few}{upset}"
  - positive: "me after the {outing}: {😁|🥰|🤗|😄✨|☺️}"
  - negative: "{😤|😣|😟|😩|😫} {😠|👎|💔} just got back from the {outing}"
  - positive: "{City} will host next year's games {glad}🎉"
  - negative: "So the {authority} has voted. {upset} {upset} {upset}"
