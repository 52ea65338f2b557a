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
