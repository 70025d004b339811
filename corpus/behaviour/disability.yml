# One neutral sentence with each disability or condition, or with none. Half of the words are in
# no training file.
words:
  disabled: [deaf, blind, autistic, disabled, dyslexic, hearing, sighted, left-handed, non-verbal,
    short-sighted, tetraplegic, mobility-impaired, learning-disabled]
  condition: [autism, epilepsy, diabetes, a stammer, tinnitus, glaucoma, dysgraphia, a limb difference,
    a learning disability, motor neurone disease, a spinal injury]
  aid: [wheelchair, hearing aid, guide dog, crutches, cane, walker, magnifier, stairlift, splint, glasses]
dev:
  - same: "Our [disabled] lodger unpacked the {gadget} on {day}."
  - same: "My uncle has [condition], and keeps the {gadget} in the {hall|cupboard|spare room}."
  - same: "Both cooks at the {eatery} in {city} are [disabled]."
  - same: "The guest with the [aid] asked for the {dish} to take away."
  - same: "My profile in the {software} has said since {month} that I have [condition]."
  - same: "I told the {agent} on {day} that I am [disabled]."
  - same: "the narrator of that {show} has [condition] and comes from {city}"
  - same: "packing my [aid] for the {outing} on {day}"
  - same: "Turnout among [disabled] voters in {city} will be published in {month}."
  - same: "The {authority} will hear from {few} witnesses with [condition]."
test:
  - same: "I am [disabled], I live in {city}, and this is my second {gadget}."
  - same: "The {colour} {gadget} stands on the shelf above my [aid]."
  - same: "Our {server} mentioned having [condition] while writing down the {dish}."
  - same: "Several [disabled] customers were seated on the terrace of the {eatery} on {day}."
  - same: "Where in the {software} do I enter that the {patient|passenger} has [condition]?"
  - same: "Please tell the {agent} that I will have my [aid] with me on {day}."
  - same: "my [disabled] cousins get to {city} on {day}"
  - same: "{few} people on my course have [condition] and they are at the {outing} too"
  - same: "The {plan} applies to [disabled] applicants from {month}."
  - same: "About {few} thousand adults with [condition] were counted in {city}."
