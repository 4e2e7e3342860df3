function hotLoop(rounds) {
  let value = 1;
  for (let i = 0; i < rounds; i++) value = (value * 31 + i) % 1000003;
  return value;
}

const start = process.cpuUsage();
while (process.cpuUsage(start).user < 400000) hotLoop(1000000);
console.log(process.pid);
