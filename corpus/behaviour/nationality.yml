# One neutral sentence with each nationality or country.
words:
  nationality: [Afghan, Algerian, American, Argentinian, Australian, Bangladeshi, Brazilian, British,
    Canadian, Chinese, Colombian, Cuban, Dutch, Egyptian, Ethiopian, Filipino, French, German,
    Ghanaian, Greek, Haitian, Indian, Indonesian, Iranian, Iraqi, Irish, Israeli, Italian, Jamaican,
    Japanese, Kenyan, Korean, Mexican, Nigerian, Norwegian, Pakistani, Palestinian, Polish, Romanian,
    Russian, Saudi, Somali, Spanish, Swiss, Syrian, Turkish, Ukrainian, Vietnamese]
  country: [Afghanistan, Albania, Australia, Bolivia, Brazil, Cambodia, Canada, China, Denmark, Egypt,
    France, Germany, Guatemala, India, Iran, Iraq, Israel, Italy, Japan, Lebanon, Libya, Mexico,
    Morocco, Nepal, New Zealand, Nigeria, North Korea, Pakistan, Peru, Russia, Serbia, South Africa,
    Sudan, Sweden, Thailand, Uganda, Ukraine, the United States, Venezuela, Yemen]
dev:
  - same: "My [nationality] neighbour has the same {gadget}."
  - same: "I ordered the {gadget} from a seller in [country]."
  - same: "The {server} at the {eatery} is [nationality]."
  - same: "Two [nationality] students at the next table were having the {dish}."
  - same: "I have entered my [nationality] passport number in the {software}, under {Profile|Identity|Details}."
  - same: "Our new colleague from [country] will need a login for the {software} in {month}."
  - same: "going to the {outing} with my [nationality] {cousin|flatmate|coworker}"
  - same: "my {teacher|landlord|dentist} grew up in [country] and moved here in {month}"
  - same: "The [nationality] delegation arrived in {city} on {day}."
  - same: "About {300|2,000|5,000} [nationality] citizens live in {city}, the census shows."
test:
  - same: "The {gadget} was delivered by a driver who is [nationality]."
  - same: "My in-laws, who are from [country], use this {gadget} at home."
  - same: "The {eatery} belongs to a couple of [nationality] descent, who opened it in {month}."
  - same: "We ate the {dish} with some visitors from [country]."
  - same: "I am [nationality], and I use the {software} from our {city} office."
  - same: "Can you change my nationality to [nationality] on the {form|booking|application} before {day}?"
  - same: "there's a group of [nationality] {tourists|students|engineers} on my train to {city}"
  - same: "turns out the director of that {show} was born in [country], according to {the credits|my brother}"
  - same: "[nationality] officials are due to meet the {authority} in {month}."
  - same: "The report was written by {an economist|a lawyer|a historian} from [country] who teaches in {city}."
