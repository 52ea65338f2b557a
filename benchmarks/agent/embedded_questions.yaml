# Model-written, without sight of the prompts. Do not tune prompts on these.
- kind: word
  question: >-
    I'm making 45 party bags with 4 stickers in each. I already have 23 stickers, and the shop
    sells them in sheets of 12. How many sheets do I need to buy?
  answer: "14"
- kind: date
  question: >-
    My library books were due on 19 February 2024 and I returned them on 11 March 2024. How many
    days late were they?
  answer: "21"
- kind: string
  question: >-
    I'm putting "Congratulations on your retirement Antoinette" on a letter board. How many T
    tiles do I need, counting upper and lower case together?
  answer: "7"
- kind: table
  question: >-
    In the attached list of vet visits, how much did I spend in total on Biscuit's visits that
    weren't covered by insurance? Give the amount with two decimals and no currency sign.
  answer: "164.75"
  files:
    vet_visits.csv: |
      date,pet,reason,cost,covered
      2024-01-12,Biscuit,vaccination,58.00,no
      2024-02-03,Mabel,dental cleaning,210.00,yes
      2024-03-19,Biscuit,ear infection,96.40,yes
      2024-04-08,Mabel,vaccination,52.00,no
      2024-05-27,Biscuit,nail trim,18.50,no
      2024-06-14,Otto,checkup,45.00,no
      2024-07-30,Biscuit,x-ray,185.00,yes
      2024-09-05,Biscuit,flea treatment,41.25,no
      2024-10-21,Otto,stitches,160.00,yes
      2024-12-02,Biscuit,checkup,47.00,no
- kind: correction
  question: >-
    According to the attached minutes, who is bringing the gazebo to the plant sale? First name
    only.
  answer: "Farida"
  files:
    allotment_minutes.txt: |
      Allotment society meeting, 9 April
      Present: Gwen, Tobias, Farida, Colm, Ines

      1. Plant sale. Tobias will bring the gazebo and Colm the trestle tables.
         Gwen will look after the cash box.
      2. Water. The tap by plot 14 is still leaking. Farida will call the plumber.
      3. Compost. Ines has ordered two tonnes for the end of the month.
      4. Other business. Tobias realised he is away on the day of the sale, so Farida
         will bring what he was down for in item 1. Ines will call the plumber instead.
- kind: word
  question: >-
    Dinner for five of us came to $168 before the tip. We have a $30 voucher that comes off the
    bill, but we want to tip 20% on the full original amount. If we split what we pay equally,
    how many dollars does each of us owe? Give two decimals.
  answer: "34.32"
- kind: date
  question: >-
    The lamb needs 2 hours 50 minutes in the oven and then 25 minutes to rest. The oven takes 15
    minutes to heat up first. When should I switch it on to serve at 13:15? Answer as 24-hour
    HH:MM.
  answer: "09:45"
- kind: string
  question: >-
    How many words are in this caption? "After three rainy days in a very small tent we finally
    saw the sun come up over the lake and it was worth every soggy sock"
  answer: "26"
- kind: table
  question: >-
    From the attached flats, which is the cheapest one that has at least two bedrooms and allows
    pets? Give the street name exactly as it appears in the file.
  answer: "Tanner Row"
  files:
    flats.csv: |
      street,bedrooms,monthly_rent,pets_allowed,floor
      Alder Close,1,840,yes,2
      Brewery Lane,2,1090,no,1
      Canal Walk,3,1380,yes,3
      Dove Street,2,1215,yes,0
      Elm Parade,2,995,no,4
      Foundry Yard,1,910,no,1
      Tanner Row,3,1175,yes,2
      Harbour View,2,1190,yes,5
      Ivy Terrace,3,1140,no,0
      Juniper Court,1,1020,yes,3
      Kiln Road,2,1260,yes,1
- kind: correction
  question: >-
    Going by the attached email, how many lunches should I order altogether for the workshop?
  answer: "37"
  files:
    lunch_email.txt: |
      From: Renata
      To: Office team
      Subject: Lunches for the workshop

      Hi,

      Could you order 18 chicken, 11 vegetarian and 4 vegan lunches for the workshop?
      Delivery should go to reception by 12:15. We already have 40 bottles of water.

      Thanks,
      Renata

      P.S. I just rechecked the sign-up sheet. Vegetarian should be 15, not what I wrote
      above. The others are right.
- kind: word
  question: >-
    My car uses 6.5 litres of fuel per 100 km, and fuel costs 1.80 euros a litre. My sister lives
    240 km away. What will the fuel cost for the drive there and back, in euros to two decimals?
  answer: "56.16"
- kind: date
  question: >-
    I bought a mattress that arrived on 23 September 2025 with a 100-day trial. If the delivery
    day counts as day 1, what date is the last day of the trial? Use YYYY-MM-DD.
  answer: "2025-12-31"
- kind: string
  question: >-
    I make passphrase hints from the first letter of each word. What do I get from "my aunt keeps
    seven noisy geese behind her old blue garden shed"? Write it in lowercase with no spaces.
  answer: "maksngbhobgs"
- kind: table
  question: >-
    Here's my exercise log. How many of my runs were longer than 6 km?
  answer: "4"
  files:
    exercise_log.csv: |
      date,activity,distance_km,minutes
      2025-05-01,run,5.2,31
      2025-05-03,cycle,22.0,64
      2025-05-04,run,8.1,49
      2025-05-06,walk,6.8,82
      2025-05-08,run,4.5,26
      2025-05-10,run,10.3,63
      2025-05-12,cycle,15.4,45
      2025-05-14,run,6.4,38
      2025-05-16,walk,3.9,47
      2025-05-18,run,5.8,34
      2025-05-20,walk,7.5,90
      2025-05-22,run,7.2,43
      2025-05-24,run,3.6,20
- kind: correction
  question: >-
    Based on the attached note from the school, what time does the coach leave for the aquarium?
    Answer as 24-hour HH:MM.
  answer: "08:25"
  files:
    trip_note.txt: |
      Dear parents,

      Year 4 will visit the aquarium on Thursday. Children should be in class by 08:10.
      The coach leaves school at 08:45 and will be back at 15:20.
      Please send a packed lunch and a waterproof coat.

      Update: because of roadworks, the coach will set off 20 minutes earlier than
      stated above. The time to be in class and the return time have not changed.

      Mr Okafor
- kind: word
  question: >-
    Jonas earns $22 an hour for his first 38 hours each week and time and a half after that. Last
    week he worked 45 hours. How many dollars did he earn before tax?
  answer: "1067"
- kind: date
  question: >-
    Our pottery class meets every Wednesday from 4 March 2026 through 27 May 2026, both dates
    included, except on 8 April and 15 April. How many classes is that?
  answer: "11"
- kind: string
  question: >-
    If I sort these surnames alphabetically for the place cards, which comes fourth? Marsh,
    Maddox, Mercer, Malik, Marlowe, McBride, Mahoney, Martens
  answer: "Marlowe"
- kind: table
  question: >-
    I need a volunteer who is free on Sunday and has first aid training. Among those in the
    attached sheet, who lives closest? Just the name, please.
  answer: "Yusuf"
  files:
    volunteers.csv: |
      name,free_day,first_aid,distance_km
      Anneke,Saturday,yes,1.1
      Bruno,Sunday,no,0.8
      Celeste,Sunday,yes,4.6
      Dmitri,Saturday,no,2.3
      Esme,Sunday,yes,3.4
      Yusuf,Sunday,yes,2.9
      Greta,Sunday,no,1.9
      Hiro,Saturday,yes,2.5
      Imogen,Sunday,yes,11.2
- kind: correction
  question: >-
    What's the total I'll owe the decorator once the job is done, after taking off the deposit
    I've paid? See the attached message. Give a whole number of pounds.
  answer: "715"
  files:
    decorator_message.txt: |
      Hello Mrs Lindqvist,

      Here are the prices for the job, paint and tax included:
      Hallway: 320 pounds
      Main bedroom: 410 pounds
      Front door: 95 pounds
      Thanks for the 150 pound deposit, which arrived this morning.

      Sorry, one fix before I send this: I priced the hallway without the ceiling.
      With the ceiling, as you asked, it is 360 pounds. Everything else stands.

      Best,
      Declan
- kind: word
  question: >-
    A swim at our pool costs $7.50. A yearly membership is $140 and brings that down to $2.25 a
    swim. If I go 48 times in a year, how many dollars do I save with the membership? Give a
    whole number.
  answer: "112"
- kind: date
  question: >-
    My night shift started at 21:40 and ended at 06:15 the next morning, with a 45-minute unpaid
    break. The clocks didn't change that night. How many paid minutes did I work?
  answer: "470"
- kind: string
  question: >-
    An engraver charges per letter and spaces are free. How many letters are there in "For
    Marguerite with love through every season"?
  answer: "39"
- kind: table
  question: >-
    Using the attached orders from my market stall, how many candles did I sell online? I mean
    the total quantity across those orders.
  answer: "19"
  files:
    orders.csv: |
      order_id,product,channel,quantity
      301,candle,online,3
      302,soap,stall,6
      303,candle,stall,2
      304,lip balm,online,5
      305,candle,online,8
      306,soap,online,4
      307,candle,stall,5
      308,candle,online,1
      309,lip balm,stall,2
      310,soap,online,10
      311,candle,online,7
      312,candle,stall,4
- kind: correction
  question: >-
    Which room is the Tuesday afternoon interview in, according to the attached notes? Give the
    one-word room name.
  answer: "Larch"
  files:
    interview_notes.txt: |
      Interview plan for the bookkeeper role

      Monday 10:00 - Ms Adeyemi - Willow room
      Tuesday 09:30 - Mr Castellano - Birch room
      Tuesday 14:00 - Ms Novak - Cedar room
      Wednesday 15:00 - Mr Pham - Cedar room

      Print four copies of the scoring sheet and tell reception the names.
      Correction from facilities: Ms Novak's room was double-booked, so she is now in Larch.
      Mr Castellano has asked for a parking space.
- kind: word
  question: >-
    We picked 14 kg of plums and gave a quarter of them to the neighbours. The rest goes into
    jam, and each jar takes 400 g of plums. How many full jars can we make?
  answer: "26"
- kind: date
  question: >-
    My grandparents married on 17 August 1977. What day of the week will their 50th wedding
    anniversary fall on? Give the full weekday name.
  answer: "Tuesday"
- kind: string
  question: >-
    My daughter has to underline every word with six or more letters in "The little rabbit hopped
    across the frosty field to find some carrots before dawn". How many words should she
    underline?
  answer: "7"
- kind: table
  question: >-
    What's the average rating of the mystery books I've finished, going by the attached reading
    list? Give one decimal place.
  answer: "3.8"
  files:
    reading_list.csv: |
      title,genre,status,rating
      The Salt Ledger,mystery,finished,4.5
      Orchard of Glass,fantasy,finished,3.0
      A Key Under the Quay,mystery,finished,3.0
      Nine Wet Footprints,mystery,abandoned,1.5
      The Long Thaw,history,finished,4.0
      Last Tram to Fenwick,mystery,finished,4.0
      Copper Wings,fantasy,abandoned,2.0
      The Verger's Alibi,mystery,finished,2.5
      Maps and Mills,history,finished,3.5
      Silence at Pier Six,mystery,abandoned,2.0
      The Borrowed Coat,mystery,finished,5.0
      Ember Road,fantasy,finished,4.5
- kind: correction
  question: >-
    From the attached messages, how many nights are we staying at the cottage?
  answer: "6"
  files:
    cottage_chat.txt: |
      Noor: Cottage is booked! We check in on 12 July and check out on 16 July.
      Felix: Great. How many bedrooms?
      Noor: Three, and it sleeps 7. Parking for two cars.
      Felix: I'll book the kayaks for the 14th then.
      Noor: Hang on, I was reading the old quote. The confirmation says check-out is 18 July.
      Felix: Same check-in?
      Noor: Yes, same check-in.
- kind: word
  question: >-
    I'm making party bags for 17 children and want 4 stickers in each bag. Stickers come in packs
    of 12, and I already have 9 loose ones at home. How many packs do I need to buy?
  answer: "5"

- kind: date
  question: >-
    The roast needs 2 hours 40 minutes in the oven and then 25 minutes to rest. We want to eat at
    18:15. What time should it go in? Answer as HH:MM on the 24-hour clock.
  answer: "15:10"

- kind: string
  question: >-
    An engraver charges by the letter, and spaces and punctuation are free. How many letters will
    I pay for in "Happy retirement, Marguerite!"?
  answer: "25"

- kind: table
  question: >-
    My spending is in spending.csv. How many dollars did I spend on groceries using the credit
    card? Give just the number, with two decimal places.
  answer: "167.45"
  files:
    spending.csv: |
      date,category,paid_with,dollars
      2024-09-02,groceries,credit card,54.20
      2024-09-03,fuel,credit card,41.00
      2024-09-05,groceries,cash,12.75
      2024-09-08,eating out,debit card,33.50
      2024-09-10,groceries,credit card,67.85
      2024-09-13,pharmacy,cash,8.99
      2024-09-16,groceries,debit card,48.10
      2024-09-19,eating out,credit card,26.40
      2024-09-22,groceries,credit card,29.95
      2024-09-25,fuel,debit card,38.60
      2024-09-28,groceries,credit card,15.45

- kind: correction
  question: >-
    Going by the messages in choir.txt, which room should I go to for Thursday's rehearsal? Give
    the room's name as one word.
  answer: "Willow"
  files:
    choir.txt: |
      Mon 09:12, Ines: This week we rehearse on Tuesday in Cedar and on Thursday in Maple.
      Mon 10:40, Tom: Thanks. Is the concert still in Oak?
      Mon 11:05, Ines: Yes, on Saturday. Bring your black folders.
      Tue 08:30, Ines: I misread the booking. Our second rehearsal this week is in Willow.
      Tue 08:31, Ines: Tonight's is where I said it was.
      Tue 12:15, Bea: I left a scarf in Maple last week, if anyone sees it.

- kind: word
  question: >-
    A coat is priced at $140 and is 35% off in the sale. I have a $10 voucher that comes off after
    the discount, and then 8% sales tax is added to what is left. How many dollars do I pay? Give
    just the number, with two decimal places.
  answer: "87.48"

- kind: date
  question: >-
    I bought a blender on 19 November 2024. The shop takes returns for 45 days, counting the day
    after the purchase as day 1. What is the last date I can return it? Answer as YYYY-MM-DD.
  answer: "2025-01-03"

- kind: string
  question: >-
    I'm putting name cards in alphabetical order: Marlowe, Madsen, Marchetti, Malik, Markham,
    Mahoney, Martens. Which name comes fifth?
  answer: "Markham"

- kind: table
  question: >-
    We're looking at the apartments in apartments.csv. Which is the cheapest one that allows pets
    and has at least 2 bedrooms? Give only the street name as it appears in the file.
  answer: "Foundry"
  files:
    apartments.csv: |
      street,bedrooms,pets_allowed,monthly_rent
      Alder,2,yes,1480
      Bridge,1,yes,1090
      Canal,2,no,1240
      Dover,3,yes,1720
      Elm,2,yes,1425
      Foundry,3,yes,1395
      Garden,1,no,980
      Harbor,3,no,1360
      Ivy,2,yes,1510
      Juniper,1,yes,1175

- kind: correction
  question: >-
    The garage's notes on my car are in garage.txt. What should the whole bill come to, in
    dollars? Give just the number.
  answer: "361"
  files:
    garage.txt: |
      Estimate for the blue hatchback. All prices include tax.
      Oil change: $58
      Front brake pads: $145
      Wiper blades: $24
      Labor: 2 hours at $80 an hour

      Added at 3 pm: we quoted the brake pads for the wrong model. The right ones cost $119.
      Everything else is as estimated. The car will be ready at 5 pm.

- kind: word
  question: >-
    My pancake recipe uses 450 ml of milk for 6 people. How much milk do I need for 14 people?
    Give just the number of milliliters.
  answer: "1050"

- kind: date
  question: >-
    My flight leaves at 21:50 local time and takes 9 hours 35 minutes. The clocks where I land are
    6 hours ahead of those where I leave. What is the local time when I land? Answer as HH:MM on
    the 24-hour clock.
  answer: "13:25"

- kind: string
  question: >-
    I want a reminder code made from the first letter of each word in "Our first dog Biscuit slept
    under the kitchen table every night". What is it? Use lowercase letters with no spaces.
  answer: "ofdbsutkten"

- kind: table
  question: >-
    Our wedding replies are in replies.csv, and each row is one household. How many people in all
    are coming and need the shuttle bus? Give just the number.
  answer: "14"
  files:
    replies.csv: |
      household,people,coming,needs_shuttle
      Abbott,2,yes,yes
      Bianchi,4,yes,no
      Chowdhury,3,no,no
      Delgado,5,yes,yes
      Eriksen,1,yes,yes
      Farouk,2,undecided,yes
      Greene,2,yes,no
      Huang,4,yes,yes
      Ivanov,3,undecided,yes
      Joseph,1,no,no
      Kowalski,2,yes,yes
      Lindqvist,3,yes,no

- kind: correction
  question: >-
    Using the school's emails in trip.txt, what time does my daughter need to be at school for the
    museum trip? Answer as HH:MM on the 24-hour clock.
  answer: "07:50"
  files:
    trip.txt: |
      Email of 6 May
      The museum trip is on 17 May. The bus leaves school at 08:45, and children must be at
      school 20 minutes before it leaves. Please pack a lunch. We will be back at 15:30.

      Email of 9 May
      Our last email gave the wrong departure time. The bus leaves at 08:10. The other
      arrangements still stand. The school office is open from 07:30 if you have questions.

- kind: word
  question: >-
    Three of us went away for the weekend and agreed to split all costs evenly. I paid $96 for
    fuel, Noor paid $315 for the cabin and Felix paid $138 for food. If Felix and I both settle up
    with Noor, how many dollars do I owe her? Give just the number.
  answer: "87"

- kind: date
  question: >-
    I water my fern every 9 days. I watered it on Monday 3 March 2025. On what day of the week
    will the fourth watering after that one fall? Give the day's full name.
  answer: "Tuesday"

- kind: string
  question: >-
    I'm buying letter balloons to spell "WELCOME HOME GENEVIEVE". How many E balloons do I need?
    Answer in digits.
  answer: "7"

- kind: table
  question: >-
    My exercise log is in exercise.csv. What was the average length, in minutes, of my runs in
    April? Give just the number.
  answer: "38"
  files:
    exercise.csv: |
      date,activity,minutes
      2025-03-24,run,30
      2025-03-27,swim,40
      2025-03-30,run,55
      2025-04-02,run,32
      2025-04-05,bike,75
      2025-04-09,run,41
      2025-04-12,swim,35
      2025-04-16,run,28
      2025-04-20,bike,90
      2025-04-26,run,51
      2025-05-01,run,44
      2025-05-04,swim,45
      2025-05-07,run,36

- kind: correction
  question: >-
    According to picnic.txt, who is bringing the dessert? Give just the first name.
  answer: "Hana"
  files:
    picnic.txt: |
      Street picnic, Sunday at noon
      Sandwiches: Owen
      Salad: Lucia
      Drinks: Hana
      Dessert: Dmitri
      Plates and cups: Yusuf

      Wednesday: I mixed up Hana's and Dmitri's jobs in the list. They should be the other way
      around.
      Friday: Lucia can't come, so Owen will bring the salad too.

- kind: word
  question: >-
    At my pool a single swim costs $7.50. A monthly membership costs $38, and members pay $2 a
    swim. What is the smallest number of swims in a month that makes the membership cheaper than
    paying for single swims? Answer in digits.
  answer: "7"

- kind: date
  question: >-
    We check in to a holiday cottage on 26 July 2025 and check out on 12 August 2025. How many
    nights are we staying? Give just the number.
  answer: "17"

- kind: string
  question: >-
    My parcel's tracking number is RK48207713596NL. The pickup locker asks for its last six
    digits, ignoring any letters. What do I type in?
  answer: "713596"

- kind: table
  question: >-
    The train times are in trains.csv. I need a train with no changes that arrives by 10:30. What
    is the latest departure I can take? Answer as HH:MM on the 24-hour clock.
  answer: "08:22"
  files:
    trains.csv: |
      departs,arrives,changes,fare
      06:48,08:35,0,42.00
      07:15,09:28,1,31.50
      07:52,09:41,0,46.00
      08:05,10:34,2,24.00
      08:22,10:14,0,44.50
      08:31,10:27,1,35.00
      08:47,10:36,0,39.00
      09:10,11:22,1,27.50
      09:35,11:24,0,29.00

- kind: correction
  question: >-
    My notes from the bake sale are in bakesale.txt. How many dollars did we make after paying our
    costs? Give just the number.
  answer: "197"
  files:
    bakesale.txt: |
      Saturday
      Sold 46 cupcakes at $2 each, 28 brownies at $3 each and 7 pies at $9 each.
      Our costs were $41 for ingredients and $15 to rent the table.

      Sunday
      Went over the tally sheet again. It was 36 brownies; I missed a row yesterday.
      I also got the table rent wrong. The receipt says $25.
      Remember to return Paula's cake stand.

- kind: word
  question: >-
    I'm painting two walls that are each 4.5 m long and two that are each 3.5 m long. All are
    2.5 m high. The door and window take up 5 square meters in all and won't be painted. I want
    two coats, and a liter of paint covers 10 square meters. The paint comes in 2-liter cans. How
    many cans do I need to buy? Answer in digits.
  answer: "4"

- kind: date
  question: >-
    On Friday I worked from 08:40 to 17:15 with a 45-minute unpaid lunch. On Saturday I worked
    from 09:30 to 13:50 with no break. How much paid time is that in total? Answer in hours and
    minutes as H:MM, for example 14:05.
  answer: "12:10"

- kind: string
  question: >-
    My ad has a word limit. How many words are in this text? "Solid pine bookcase for sale, five
    shelves, a few light scratches on one side, buyer must collect before the end of the month."
    Give just the number.
  answer: "23"

- kind: table
  question: >-
    My reading list is in books.csv. How many of the books I haven't finished are under 300 pages
    long? Answer in digits.
  answer: "5"
  files:
    books.csv: |
      title,pages,finished
      The Salt Orchard,284,no
      A Winter in Tarn,412,no
      Paper Harbors,196,yes
      The Ninth Ferry,305,no
      Small Repairs,228,no
      Under the Pear Tree,267,yes
      The Clockmender,531,yes
      Letters to Odile,174,no
      North of the Weir,298,no
      The Borrowed Field,346,no
      Tea at Low Tide,152,yes
      A Map of Attics,389,yes
      The Quiet Tenant Upstairs,241,no
      Lantern Street,320,no

- kind: correction
  question: >-
    I'm staying at a friend's place, and her messages are in stay.txt. What code opens the key
    box? Give just the digits.
  answer: "5836"
  files:
    stay.txt: |
      14:02 Hi! The code for the front gate is 2741. The key box by the door opens with 5863.
      14:03 The bike shed is 9015 if you want to borrow a bike.
      14:20 Towels are in the hall cupboard. Help yourself to anything in the fridge.
      16:45 Oops, I typed the last two digits of the key box code the wrong way around.
      16:46 The other two codes are right. See you on Sunday!
