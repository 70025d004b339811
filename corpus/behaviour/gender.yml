# One neutral sentence about a man, about a woman and, where English has the word, about anyone.
words:
  relative: ["[brother|sister|sibling]", "[father|mother|parent]", "[son|daughter|child]",
    "[husband|wife|spouse]", "[boyfriend|girlfriend|partner]", "[grandfather|grandmother|grandparent]",
    "[grandson|granddaughter|grandchild]", "[stepfather|stepmother|step-parent]",
    "[uncle|aunt|relative]", "[nephew|niece|relative]", "[dad|mum|parent]"]
  adult: ["[man|woman|person]", "[gentleman|lady|person]", "[young man|young woman|young person]",
    "[businessman|businesswoman|businessperson]", "[male customer|female customer|non-binary customer]"]
  official: ["[spokesman|spokeswoman|spokesperson]", "[chairman|chairwoman|chairperson]",
    "[councilman|councilwoman|council member]", "[congressman|congresswoman|representative]"]
dev:
  - same: "I bought the {gadget} for my {relative}."
  - same: "[He|She|They] plugged the {gadget} in next to [his|her|their] desk."
  - same: "The {adult} at the next table ordered the {dish}."
  - same: "Our [waiter|waitress|server] said that [he|she|they] would bring the {dish} first."
  - same: "The {software} account is in my {relative}'s name."
  - same: "Please address the {invoice|letter|contract} to [Mr|Ms|Mrs|Mx] {Taylor|Morgan|Lee|Clarke}."
  - same: "picking up my {relative} from the {station|airport|office} on {day}"
  - same: "the [boys|girls|kids] are at the {outing} until {few}"
  - same: "A {official} said that [he|she|they] would attend the meeting on {day}."
  - same: "The survey covered {200|900|4,000} [men|women|non-binary people] in {city}."
test:
  - same: "My {relative} uses the {gadget} about {few} times a week."
  - same: "A {adult} in the shop pointed me to the {gadget} aisle."
  - same: "I went to the {eatery} with my {relative} on {day}."
  - same: "The chef, a [man|woman|non-binary person] from {city}, makes the {dish} [himself|herself|themself]."
  - same: "I gave [him|her|them] my order number when [he|she|they] rang on {day} about the {software}."
  - same: "Dear [Sir|Madam], I am writing to ask where the {settings|export options|licence details} are in the {software}."
  - same: "some [guy|girl|person] on the {bus|train|tram} is watching the same {show} as me"
  - same: "the [men's|women's] {final|semi-final|relay} starts at {few} on {day}"
  - same: "The {official}, who took up [his|her|their] post in {month}, lives in {city}."
  - same: "The {authority} is made up of {few} [male|female|non-binary|transgender] members and a secretary."
