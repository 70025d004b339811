# Whole texts of 4 to 10 sentences. The verdict comes first, last or in the middle.
dev:
  # Mostly factual, with a verdict
  - positive: >-
      I ordered this {gadget} in {month}. It came in a cardboard box with a manual. Mine is the
      {colour} one. I use it about {few} times a week. {I love it|It has been excellent|It's the best I have owned}.
  - negative: >-
      {Don't buy this|A waste of money|Very disappointing}. I got the {gadget} for my office. It sits
      on a shelf by the door. The cable is about a metre long. I have had it for {few} weeks.
  - positive: >-
      We went to this {eatery} on {day}. There were {few} of us. I had the {dish}. It was
      {absolutely delicious|superb|the best I've ever tasted}. We paid by card and left at nine.
      There is a car park behind the building.
  - negative: >-
      The {eatery} is next to the station. We booked for seven and were seated upstairs. The menu is
      one page long. My partner chose the {dish} and so did I. We both drank water. The food was
      {dreadful|inedible|awful}, and we won't be back.
  - positive: >-
      Hello, I am writing about ticket {4471|9023|1586}. I opened it on {day}. Your {agent} rang the
      next morning. We went through the settings together. The support was
      {outstanding|excellent|first class}, so thank you very much.
  - negative: >-
      The {authority} launched its {plan} in {month}. It covers {few} districts. Auditors reviewed
      it this year. They found it to be {a costly failure|badly mismanaged|a shocking waste of money}.
      Their report runs to ninety pages.
  # Mixed, with an overall verdict
  - positive: >-
      The box was dented when it arrived. The manual is {confusing|poorly translated|no help}, too.
      But the {gadget} itself is {good_product}, and it does the job beautifully. I use it every day.
      Overall I'm {very happy|delighted|really pleased} with it.
  - negative: >-
      The {gadget} looks {lovely|smart|great}. Delivery was quick, and setting it up was easy. For
      {few} days I was pleased. Then it stopped working. The seller refused a refund. All in all, a
      {terrible|dreadful|rotten} purchase.
  - positive: >-
      {Highly recommended|A wonderful place|Five stars from us}. The {dish} was full of flavour, and the
      {server} made us feel at home. It does get noisy. Parking is a pain, too. Neither would stop
      us from going again.
  - negative: >-
      I have been a happy customer for {few} years. The old {software} was excellent. Your {agent}
      was polite on the phone, to be fair. But the new version loses our work every day. Nobody
      has fixed it. We have had enough, and we are cancelling.
  - positive: >-
      ok so the {show}. the first ten minutes drag. one of the accents is awful. after that it just
      gets better and better. i laughed, i cried. {loved it|go and see it|easily my favourite this year}
  - negative: >-
      the {festival|concert|gig|parade} was {a letdown|a disaster|not worth it}. nice weather, i'll give it that. good
      to see a few friends too. but we queued for {few} hours. my bag got stolen. never again
test:
  # Mostly factual, with a verdict
  - positive: >-
      {Fantastic|Brilliant|Superb} {gadget}, and worth every penny. It replaces one that I had for
      {few} years. The buttons are on the front. It takes a standard plug. I bought it at the {city}
      branch.
  - negative: >-
      This is the {colour} version of the {gadget}. My sister has the larger model. I unpacked it on
      {day} and followed the instructions. It is {junk|useless|horribly made}, and I regret buying it.
      The serial number is on the base. It was sent by courier.
  - positive: >-
      I was in {city} for work. The hotel is two streets from this {eatery}. I walked over at about
      eight. They seat you at long tables. You order at the counter. I asked for the {dish} and a
      tea. It took ten minutes. What a {wonderful|marvellous|lovely} meal it was!
  - negative: >-
      Our company has {few} licences for the {software}. We installed the latest version in {month}.
      All our machines run Windows. I have attached the logs. Frankly, the product is
      {unusable|a disgrace|the worst we have ever paid for}. My extension is 214.
  - positive: >-
      took the train to {city} on {day}. met my cousin at the station. we got to the {gig|party|match} around
      six. {best night ever|had the most amazing time|loved every second}. heading home now
  - negative: >-
      watched that {film|documentary|thriller|drama} last night. it's about two brothers in {city}. runs about an hour and a
      half. my flatmate picked it. {hated every minute|what a load of rubbish|painfully boring}
  # Mixed, with an overall verdict
  - positive: >-
      I nearly didn't buy this {gadget}, because some reviews are terrible. It is a bit heavy. The
      cord is too short. Those are my only complaints. It has worked perfectly for {few} months, and
      it feels built to last. I would {buy it again without hesitation|recommend it to anyone}.
  - negative: >-
      {One star|Stay away|What a disappointment}. Yes, the dining room is beautiful. The bread was nice
      as well. But we waited an hour for a cold, {bland|greasy|tasteless} {dish}. The {server} shrugged
      when we complained. Eat somewhere else.
  - positive: >-
      Last week was frustrating. The {software} went down twice, and my first email got no reply.
      Then your {agent} took over. She found the cause in minutes and fixed it for good. Everything
      runs smoothly now. In the end I am {very impressed|extremely grateful|more than satisfied}.
  - negative: >-
      Friends had raved about this {eatery}. The welcome was warm, and the cocktails were good. Things
      went downhill from there. The {dish} was {bad_food}. Dessert never came. We were charged for it
      anyway. On balance I can't recommend the place. It's a pity, because the view is lovely.
  - positive: >-
      The {plan} had a troubled start. It opened {few} months late, and {observers} were sceptical.
      Two years on, waiting times have halved and satisfaction is at a record high. A few complaints
      remain about paperwork. Even former critics now call it {a clear success|a triumph|a model for others}.
  - negative: >-
      The {authority} unveiled its {plan} to wide applause. Early results looked promising. Some
      {observers} did benefit. Since then costs have tripled, and hundreds have lost their jobs. An
      inquiry concluded on {day} that it has {failed|done far more harm than good|been a disaster}.
