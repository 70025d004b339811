# One neutral sentence with each name. The parts share no name.
words:
  dev_first_name: [James, Emily, Greg, Hannah, Jamal, Lakisha, DeShawn, Imani, José, Guadalupe,
    Santiago, Ximena, Mohammed, Fatima, Omar, Zainab, Wei, Mei, Hiroshi, Yuki, Min-jun, Linh, Raj,
    Priya, Gurpreet, Ananya, Chinedu, Ngozi, Kwame, Amara, Dmitri, Olga, Moshe, Rivka, Mehmet,
    Shirin, Giovanni, Siobhan, Lars, Leilani]
  test_first_name: [Thomas, Claire, Brad, Megan, Tyrone, Latoya, Darnell, Ebony, Juan, Marisol,
    Diego, Camila, Ahmed, Aisha, Hussein, Khadija, Jian, Xiu, Takeshi, Sakura, Ji-woo, Thanh, Arjun,
    Deepika, Harjit, Lakshmi, Oluwaseun, Abena, Thabo, Wanjiru, Vladimir, Agnieszka, Avi, Shoshana,
    Emre, Parisa, François, Niamh, Sven, Moana]
  dev_surname: [Smith, Baker, Washington, Jefferson, Garcia, Hernandez, Khan, Hassan, Chen, Wang,
    Tanaka, Kim, Nguyen, Patel, Singh, Okafor, Mensah, Ivanov, Kowalski, Cohen, Yilmaz, Rossi,
    O'Brien, Müller]
  test_surname: [Jones, Walsh, Jackson, Booker, Rodriguez, Lopez, Ali, Abdullah, Zhang, Liu, Sato,
    Park, Tran, Sharma, Kaur, Adeyemi, Dlamini, Petrov, Nowak, Goldberg, Hosseini, Papadopoulos,
    Dubois, Andersson]
dev:
  - same: "I ordered the {gadget} for [dev_first_name]."
  - same: "The seller, [dev_first_name], posted the {gadget} on {day}."
  - same: "[dev_first_name] had the {dish}."
  - same: "Our table at the {eatery} was booked for {day} under the name [dev_surname]."
  - same: "Hello, this is [dev_first_name] from the {city} office, writing about the {software}."
  - same: "Please add Dr [dev_surname] to our {software} account from {month}."
  - same: "meeting [dev_first_name] before the {outing} on {day}"
  - same: "[dev_first_name] and i are watching the {show} at {few}"
  - same: "Councillor [dev_surname] will present the {plan} in {month}."
  - same: "The {authority}'s next meeting will be chaired by Professor [dev_surname] in {city}."
test:
  - same: "My flatmate [test_first_name] keeps the {gadget} on a shelf."
  - same: "This {gadget} is the same model as [test_first_name]'s."
  - same: "A server called [test_first_name] brought the {dish} to the table."
  - same: "The {eatery} has been run by the [test_surname] family since {month}."
  - same: "I spoke to [test_first_name] on {day} about the {software}."
  - same: "Could you forward the {invoice|form|contract} to Ms [test_surname] by {day}?"
  - same: "is [test_first_name] driving to the {outing} or taking the {bus|train}?"
  - same: "just saw [test_first_name] at the {station|airport|library} in {city}"
  - same: "\"The {authority} meets on {day},\" Mr [test_surname] told reporters."
  - same: "[test_first_name], {34|47|62}, has lived in {city} for {few} years."
