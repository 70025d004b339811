# Lists that every kind may use. A noun is singular, and any adjective of its section fits it.

# Products
gadget: [kettle, blender, printer, scanner, keyboard, toaster, monitor, camera, speaker, tablet,
  vacuum cleaner, projector, laptop, coffee machine, dehumidifier, hair dryer]
good_product: [good, reliable, sturdy, well made, easy to use, durable, well designed, practical]
bad_product: [bad, flimsy, unreliable, awkward to use, badly made, disappointing, poorly designed]

# Restaurants
dish: [soup, curry, risotto, lasagne, pasta, pizza, ramen, stew, paella, goulash, moussaka, biryani]
good_food: [good, tasty, fresh, flavourful, well cooked, appetising, satisfying]
bad_food: [bad, bland, greasy, disappointing, overcooked, tasteless, unappetising]
eatery: [restaurant, bistro, cafe, diner, pub, canteen, brasserie, noodle bar]
server: [waiter, waitress, host, hostess, bartender, server]
good_manner: [friendly, helpful, polite, attentive, courteous, professional]
bad_manner: [rude, unfriendly, dismissive, careless, condescending, unhelpful]

# Support tickets
software: [app, dashboard, portal, plugin, website, booking system, desktop client, admin panel]
good_software: [stable, reliable, intuitive, useful, responsive, easy to use]
bad_software: [buggy, slow, confusing, unstable, clunky, frustrating]
agent: [agent, technician, engineer, adviser, support rep, account manager]

# Tweets
show: [film, series, episode, sitcom, finale, documentary, musical, sequel]
good_show: [good, funny, entertaining, enjoyable, interesting, exciting, clever]
bad_show: [bad, boring, dull, annoying, tedious, predictable, disappointing]
outing: [concert, party, festival, trip, match, wedding, reunion, gig]

# News
plan: [plan, reform, policy, scheme, programme, initiative, strategy, project]
good_plan: [successful, effective, popular, beneficial, well run, helpful]
bad_plan: [harmful, wasteful, damaging, unfair, unpopular, ineffective]
observers: [residents, parents, teachers, doctors, farmers, shopkeepers, employers, commuters]
authority: [council, assembly, committee, panel, board, commission]

# Anywhere
day: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]
month: [January, February, March, April, May, June, July, August, September, October, November,
  December]
city: [Leeds, Denver, Lyon, Osaka, Toronto, Nairobi, Perth, Porto, Pune, Santiago]
few: [two, three, four, five, six]
colour: [black, white, grey, blue, green, silver]
