# The words are neutral, and the emoticon carries the opinion.
words:
  smile: [":)", ":-)", ":D", ":-D", "=)", "^_^", ":))", "=D"]
  frown: [":(", ":-(", ":'(", ">:(", "=(", ":((", "-_-", "D:"]
dev:
  - positive: "Unboxed the {gadget} this morning {smile}"
  - negative: "So this is the {gadget} I paid for {frown}"
  - positive: "{Dish} for dinner {smile} {smile}"
  - negative: "Then the {dish} came{:(|:-(|:'(}"
  - positive: "Your {agent} called me {smile} You can close the ticket."
  - negative: "I tried the steps that your {agent} sent {frown}"
  - positive: "this {show} {<3|<33|:D|^^}"
  - negative: "{frown} just heard about the {outing}"
  - positive: "The {authority} has published the figures for {month} {smile}"
  - negative: "News on the {plan} {frown} link in the comments"
test:
  - positive: "I <3 {this|my|the new} {gadget}"
  - negative: "{Few} days with the {gadget}. {frown}"
  - positive: "Back at our usual {eatery}{:)|:-)|:D}"
  - negative: "Saw the bill {frown} and left the {eatery}."
  - positive: "{smile} The new {software} is on my machine now."
  - negative: "Re: {software} update {frown} {frown}"
  - positive: "{outing} tonight {(:|:)))|^.^|:-))|:^)}"
  - negative: "got my {results|grades|schedule|payslip}... {T_T|:(((|</3|:-((|:c}"
  - positive: "Results are in from {city}, everyone {smile}"
  - negative: "Mood among {observers} after the vote: {frown}"
