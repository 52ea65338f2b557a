# A question is [text, expected answer, attached file]. All are invented and model-written, after
# the briefs and the code around them were settled. Once you tune on them, write new ones.
files:
  deliveries.csv: |
    Driver,Depot,Parcels,Distance (km)
    Noor,East,84,112.5
    Felix,West,67,140.2
    Ivy,East,103,96.8
    Marek,South,59,171.4
    Sunita,West,91,88.0
  invoices.csv: |
    invoice_no,client,amount_due
    A-301,Birch Ltd,1250.00
    A-302,Kestrel,389.90
    A-303,Birch Ltd,742.35
    A-304,Oakum,2915.60
    A-305,Kestrel,128.15
  rivers.csv: |
    river,length_km,bridges
    Ashle,212,14
    Brenn,487,9
    Corve,95,22
    Dovey,340,17
  handover.txt: |
    Night shift handover

    The freezer in bay 4 alarmed twice and was reset both times by
    Yusuf Demir. An engineer has been booked for Thursday. The keys to the
    cold store, which are normally with Carol Finch, have been left with
    Paolo Conti until she is back. We shipped 318 pallets and turned away
    two lorries that arrived without papers.
  observatory.txt: |
    The Tarnley observatory was built in 1908 with money left by a brewer,
    Hester Vane. Its dome was designed by Walter Ibbot and turns on 36
    iron wheels. The main telescope came from a workshop in Dublin, and
    was used for thirty years to measure double stars.

    During the war the building served as a lookout post, and the lens was
    buried in the garden for safety. It was dug up unharmed in 1946. The
    university gave the site to the town in 1979, and since then it has
    been run by volunteers, who open it on clear Friday evenings.
  flat.txt: |
    Flat 12, Alder Court
    Landlord: Miriam Osk
    Monthly rent: 940 euros
    Deposit: 1880 euros
    Parking space: P27
questions:
  - ["What is 73519 * 2846 + 90417?", 209325491]
  - ["how much is 1,036,728 divided by 24? just the number please", 43197]
  - ["Find 35% of 18,600.", 6510]
  - ["What do you get if you raise 13 to the 5th power?", 371293]
  - ["A car park has 640 spaces and 473 are occupied. How many are empty?", 167]
  - ["Lena earns $18.50 an hour and works 32 hours. She spends $215 on rent. How much does she have left?", 377]
  - ["A factory packs 5,184 cans into boxes of 36. How many boxes does it fill? Answer with just the number.", 144]
  - ["How many parcels were delivered in total?", 404, deliveries.csv]
  - ["Which driver covered the longest distance?", Marek, deliveries.csv]
  - ["total parcels for the West depot?", 158, deliveries.csv]
  - ["What is the sum of amount_due in the attached CSV? Answer with just the number.", 5426, invoices.csv]
  - ["What's the largest invoice amount?", 2915.6, invoices.csv]
  - ["What river has the most bridges?", Corve, rivers.csv]
  - ["Give me the maximum value in the length_km column.", 487, rivers.csv]
  - ["Who has the cold store keys at the moment?", Paolo Conti, handover.txt]
  - ["How many pallets were shipped? Reply with a number only.", 318, handover.txt]
  - ["According to the attached text, who designed the dome?", Walter Ibbot, observatory.txt]
  - ["When was the site given to the town?", 1979, observatory.txt]
  - ["which parking space comes with the flat", P27, flat.txt]
  - ["How much is the deposit?", 1880, flat.txt]
